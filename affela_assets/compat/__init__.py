"""affela's features behind the interfaces of other libraries."""
