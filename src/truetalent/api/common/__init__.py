"""Options, selection and the result type, which every command shares."""
