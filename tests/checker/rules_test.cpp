// The rules of src/base/rules.hpp.

#include <doca_buf_inventory.h>
#include <doca_ctx.h>
#include <doca_mmap.h>
#include <doca_pe.h>

#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

RULE_CASE(DestroyingNull, "handle.null", .says = {"at body (", "rules_test.cpp:"}) {
  doca_pe* engine = nullptr;
  if (!faulty) doca_pe_create(&engine);
  doca_pe_destroy(engine);
}

RULE_CASE(ForgettingToDestroy, "object.leaked", .says = {"progress engine #1, made at body ("}) {
  doca_pe* engine = nullptr;
  ASSERT_OK(doca_pe_create(&engine));
  if (!faulty) doca_pe_destroy(engine);
}

}  // namespace
}  // namespace softdpu::test
