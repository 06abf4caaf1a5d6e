"""The GitHub Action. The only importer of PyGithub."""
