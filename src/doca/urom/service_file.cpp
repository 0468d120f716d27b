// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/service_file.hpp"

#include <arpa/inet.h>
#include <strings.h>
#include <unistd.h>

#include <climits>
#include <iterator>
#include <sstream>

#include "base/os/environment.hpp"
#include "base/os/interfaces.hpp"
#include "base/os/text_file.hpp"
#include "doca/urom/rules.hpp"

namespace softdpu::urom {
namespace {

using Words = std::vector<std::string>;

std::string machine_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Asks no name server. A name with no domain matches the same name in any domain.
bool is_this_machine(const std::string& host) {
  in6_addr address{};
  for (const int family : {AF_INET, AF_INET6}) {
    if (inet_pton(family, host.c_str(), &address) == 1) return an_interface_has(family, &address);
  }
  const auto same = [](const std::string& one, const std::string& other) {
    return strcasecmp(one.c_str(), other.c_str()) == 0;
  };
  const auto short_name = [](const std::string& name) { return name.substr(0, name.find('.')); };
  const std::string own = machine_name();
  return same(host, "localhost") || same(host, own) || same(short_name(host), own) ||
         same(host, short_name(own));
}

Words comma_separated(const std::string& text) {
  Words items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

Result<Words> find_entry(const std::string& path, const std::string& text, PciAddress device) {
  std::istringstream lines(text);
  std::optional<Words> found;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream stream(line.substr(0, line.find('#')));
    const Words fields{std::istream_iterator<std::string>(stream), {}};
    if (fields.empty()) continue;
    const auto fault = [&](const std::string& what) {
      return misuse(rules::urom_service_file_is_valid, "{}:{}: {}", path, number, what);
    };
    if (fields.size() != 5) return fault(fmt::format("has {} fields, not 5", fields.size()));
    if (fields[1] != "dpu") return fault(fmt::format("the type is \"{}\", not dpu", fields[1]));
    const auto pci = PciAddress::parse(fields[3]);
    if (!pci) return fault(fmt::format("\"{}\" is not a PCI address", fields[3]));
    if (!found && *pci == device && is_this_machine(fields[0])) found = comma_separated(fields[4]);
  }
  if (found) return *found;
  return misuse(rules::urom_service_is_listed, "{} has no line for the host {} and the device {}",
                path, machine_name(), device.text());
}

}  // namespace

Result<Words> consult_service_file(PciAddress device) {
  const std::string path(environment_variable("DOCA_UROM_SERVICE_FILE"));
  if (path.empty()) return Words{};
  std::string text;
  try {
    text = read_text_file(path);
  } catch (const std::runtime_error& error) {
    return misuse(rules::urom_service_file_is_valid, "{}", error.what());
  }
  return find_entry(path, text, device);
}

}  // namespace softdpu::urom
