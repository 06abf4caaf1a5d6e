"""The differences that take something away: a guard, a check, a step."""
