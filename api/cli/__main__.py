from dsh_queue.api.cli import main

main()
