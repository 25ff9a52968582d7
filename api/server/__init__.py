"""The service as a process: start-up, logs, shutdown, and which DSH it uses."""
