"""Learn the recommendation that follows a call from the call's scores."""
