"""An OpenEnv environment in which an agent audits one contract."""
