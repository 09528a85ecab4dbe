from nitpicker.entrypoints.cli import main

main()
