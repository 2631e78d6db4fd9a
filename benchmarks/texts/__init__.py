"""Studies of texts: their fit, their false findings, their codes and their cost."""
