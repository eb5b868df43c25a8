"""`python -m tickertone`."""

from tickertone.cli import main

if __name__ == "__main__":
    main()
