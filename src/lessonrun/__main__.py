from lessonrun.cli import main

main()
