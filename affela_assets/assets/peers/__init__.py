"""One algorithm against all the others of a study, and against the best of them per problem."""
