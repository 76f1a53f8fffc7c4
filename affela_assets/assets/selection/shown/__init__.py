"""What the report shows of algorithm selection: findings, figures, tables and terms."""
