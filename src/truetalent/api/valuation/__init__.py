"""WAR for selected lines, behind `war`, `project` and `player`."""
