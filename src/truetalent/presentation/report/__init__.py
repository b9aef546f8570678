"""The HTML report: its leaderboards, its headlines and its page."""
