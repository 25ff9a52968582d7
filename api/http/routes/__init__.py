"""The routes, grouped by what they do. `api.http.routing` loads every module here, and says how to add a route."""
