"""What must never reach the history."""
