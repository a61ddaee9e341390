classes:
  off_by_one: off-by-one
  missing_validation: missing-validation
  wrong_default: wrong-default
