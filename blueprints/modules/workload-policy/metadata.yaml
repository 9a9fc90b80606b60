ghpc:
  inject_module_id: name
  has_to_be_used: true
