from differ.cli.main import main

main()
