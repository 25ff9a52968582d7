"""Every command, in the order in which `--help` lists them.

Each line gives the command's name, where it is under `commands/` as "module:name", and its summary. What it names is a
function, or a `typer.Typer` for a command with subcommands. A module is imported only when one of its commands is used.
"""

COMMANDS: dict[str, tuple[str, str]] = {
    "serve": ("serve:serve", "Run the service. This is the default command."),
    "service": ("service:service", "Run the service in the background, now or from every login on."),
    "add": ("add:add", "Queue a todo for the current directory."),
    "list": ("list:list_todos", "List the todos, and why each one waits."),
    "show": ("show:show", "Show a todo with the model's reply and the diff."),
    "log": ("log:log", "Print what a todo's run said and did, or follow it live."),
    "watch": ("watch:watch", "Follow the board live, until Ctrl-C."),
    "wait": ("wait:wait", "Wait until some todos, or all of them, have run."),
    "open": ("list:open_board", "Open the board in a browser, and print its address."),
    "diff": ("changes:diff", "Print a todo's changes as a patch that `git apply` takes."),
    "accept": ("changes:accept", "Accept todos that are in review, with a commit each if asked."),
    "commit": ("changes:commit", "Make one git commit of each todo's changes alone."),
    "reject": ("changes:reject", "Undo one todo's changes, and keep everything else."),
    "restore": ("changes:restore", "Put back changes that were rejected or set aside."),
    "send-back": ("review:send_back", "Return a todo to its session with feedback."),
    "answer": ("review:answer", "Answer a run's approval or question."),
    "retry": ("review:retry", "Queue todos again, in their old places."),
    "finish": ("review:finish", "Stop waiting for a run's background jobs."),
    "stop": ("review:stop", "Stop running todos."),
    "edit": ("add:edit", "Change a todo that is not running."),
    "move": ("add:move", "Change a todo's place in its queue."),
    "rm": ("review:remove", "Delete todos, with their history."),
    "clear": ("queues:clear", "Delete the accepted todos."),
    "schedule": ("schedule:schedule", "Queue a todo at set times."),
    "release": ("queues:release", "Let parked todos start."),
    "pause": ("queues:pause", "Start nothing more, on the board or in one queue."),
    "resume": ("queues:resume", "Undo a pause, and retry a provider hold now."),
    "configure": ("configure:configure", "Show or change settings."),
    "import": ("files:import_file", "Add many todos at once, all or none."),
    "export": ("files:export", "Write every todo as a board.json."),
    "mcp": ("mcp:mcp", "Let another agent add todos and read results, over MCP."),
    "notices": ("list:notices", "Read what an import or a recovery had to report."),
    "doctor": ("doctor:doctor", "Check the service, DSH, the key and the database."),
    "actors": ("actors:actors", "Show the task tree, the actors and who waits for whom."),
    "install": ("serve:install", "Put the board inside your own DSH."),
    "uninstall": ("serve:uninstall", "Take the board out of DSH again. The todos stay."),
}
