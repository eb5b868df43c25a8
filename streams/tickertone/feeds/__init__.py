"""Live feeds: X, Bluesky and RSS, to Kafka or straight to a database."""
