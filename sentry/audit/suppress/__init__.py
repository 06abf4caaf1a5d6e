"""What a team has already said about a finding: ignore comments, the baseline and the base commit."""
