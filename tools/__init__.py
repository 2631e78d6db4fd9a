"""Model access, estimation, entity lists, users' sheets, statistics and plots."""
