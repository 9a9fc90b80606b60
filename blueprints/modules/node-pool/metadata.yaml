ghpc:
  inject_module_id: name
