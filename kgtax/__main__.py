from kgtax.cli.main import main

main()
