from mln.cli import main

main()
