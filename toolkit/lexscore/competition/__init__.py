"""A competition: opening one, and what is secret in it. Its packages create, revise and bundle one."""
