"""From stored attempts to teams, and from teams to results."""
