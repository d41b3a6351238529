from foilsmith.cli.main import main

main()
