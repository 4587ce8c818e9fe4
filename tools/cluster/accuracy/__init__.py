"""Compares `fedq solve --isolated` with real ResourceManagers. docs/accuracy.md has the method."""
