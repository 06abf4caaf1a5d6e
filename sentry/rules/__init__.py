"""One module per class: questions to flow/, and wording."""
