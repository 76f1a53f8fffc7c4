"""`python -m affela_assets` is the `affela` command."""

from affela_assets.cli.main import main

if __name__ == "__main__":
    main()
