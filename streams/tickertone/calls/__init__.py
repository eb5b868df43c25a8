"""Earnings calls as argumentation graphs, and the analysts' recommendations that follow them."""
