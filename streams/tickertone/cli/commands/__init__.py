"""One module per subcommand. They import heavy libraries late, so that help is quick."""
