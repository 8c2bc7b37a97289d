"""The Python interface. `new`, `bundle` and `revise` stand in the package `competition`."""
