Feature_list:
  Generating_Empty_CQE: true  # a card needs this for doca_dpa_dev_thread_notify()
