"""One module per class: questions to analysis/ and protocols/, and wording."""
