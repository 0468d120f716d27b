#include "verbs/tables.hpp"

const softdpu::verbs::Tables* softdpu_verbs_tables() {
  static const softdpu::verbs::Tables tables{softdpu::verbs::software_verbs(),
                                             softdpu::verbs::software_cm()};
  return &tables;
}
