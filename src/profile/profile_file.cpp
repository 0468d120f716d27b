#include "profile/profile_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/os/text_file.hpp"
#include "base/util/yaml.hpp"

namespace softdpu {
namespace {

constexpr uint64_t profile_version = 1;
constexpr size_t most_devices = 254;  // each takes one address of 127.0.0.0/24

[[noreturn]] void reject(const YAML::Mark& where, const std::string& cause) {
  throw YAML::Exception(where, cause);
}

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

/// A value, with the key that leads to it. An empty value has no place of its own in the file.
struct Entry {
  std::string key;
  YAML::Mark where;
  YAML::Node value;

  std::string text() const {
    if (!value.IsScalar() || value.Scalar().empty()) reject(where, key + " needs a single value");
    return value.Scalar();
  }

  std::vector<Entry> items() const {
    if (!value.IsSequence()) reject(where, key + " must be a list");
    std::vector<Entry> all;
    for (const YAML::Node& item : value) {
      all.push_back({"an item of " + key, item.IsNull() ? where : item.Mark(), item});
    }
    return all;
  }

  std::map<std::string, Entry> fields(const std::vector<std::string>& known) const {
    if (!value.IsMap()) reject(where, key + " must consist of `key: value` lines");
    std::map<std::string, Entry> all;
    for (const auto& pair : value) {
      const std::string& name = pair.first.Scalar();
      if (std::ranges::find(known, name) == known.end()) {
        std::string choices;
        for (const std::string& choice : known) choices += (choices.empty() ? "" : ", ") + choice;
        reject(pair.first.Mark(), fmt::format("unknown key '{}'; {} takes {}", name, key, choices));
      }
      if (!all.emplace(name, Entry{name, pair.first.Mark(), pair.second}).second) {
        reject(pair.first.Mark(), name + " is given twice");
      }
    }
    return all;
  }

  /// Decimal or hexadecimal, with an optional binary unit.
  uint64_t number(uint64_t least, uint64_t largest) const {
    const std::string written = lower_case(text());
    const bool hex = written.starts_with("0x");
    uint64_t count = 0;
    const auto [end, error] = std::from_chars(
        written.data() + (hex ? 2 : 0), written.data() + written.size(), count, hex ? 16 : 10);
    const std::string_view unit = *end == ' ' ? end + 1 : end;
    const int shift = unit == "kib" ? 10 : unit == "mib" ? 20 : unit == "gib" ? 30 : 0;
    if (error == std::errc::invalid_argument || (shift == 0 && !unit.empty())) {
      reject(where,
             fmt::format("{} is '{}', which is not a whole number such as 4096, 0x1000 or 4 KiB",
                         key, text()));
    }
    if (error != std::errc{} || count > largest >> shift || count << shift < least) {
      reject(where,
             fmt::format("{} is {}, but must be from {} to {}", key, text(), least, largest));
    }
    return count << shift;
  }

  /// The position of the value among `words`.
  size_t choice(const std::vector<std::string>& words, const char* described) const {
    const auto found = std::ranges::find(words, lower_case(text()));
    if (found != words.end()) return found - words.begin();
    reject(where, fmt::format("{} is '{}', but must be {}", key, text(), described));
  }

  std::string identifier(size_t longest) const {
    std::string name = text();
    const auto plain = [](char c) { return c > ' ' && c <= '~' && c != '/' && c != ','; };
    if (name.size() <= longest && std::ranges::all_of(name, plain)) return name;
    reject(where,
           fmt::format(
               "{} is '{}', but must be at most {} ASCII characters, with no space, comma or slash",
               key, name, longest));
  }
};

/// A device as read, before its representors are resolved.
struct DeviceEntry {
  DeviceInfo info;
  std::optional<Entry> representors;
};

DeviceEntry read_device(const Entry& entry, uint8_t id) {
  const auto fields =
      entry.fields({"name", "side", "pci", "interface", "type", "sf_index", "representors"});
  const auto optional = [&](const char* key) {
    return fields.contains(key) ? &fields.at(key) : nullptr;
  };
  const auto required = [&](const char* key) -> const Entry& {
    if (!optional(key)) reject(entry.where, fmt::format("this device has no {}", key));
    return fields.at(key);
  };

  DeviceInfo device{.name = required("name").identifier(63), .id = id, .ipv4 = {127, 0, 0, id}};
  device.side =
      required("side").choice({"host", "dpu"}, "host or dpu") == 0 ? Side::host : Side::dpu;
  const Entry& pci = required("pci");
  const std::optional<PciAddress> address = PciAddress::parse(pci.text());
  if (!address) {
    reject(pci.where,
           fmt::format("'{}' is not a PCI address such as b1:00.0 or 0000:b1:00.0", pci.text()));
  }
  device.pci = *address;
  device.interface =
      optional("interface") ? required("interface").identifier(15) : fmt::format("softdpu{}", id);
  if (const Entry* type = optional("type")) {
    device.type = static_cast<doca_pci_func_type>(type->choice({"pf", "vf", "sf"}, "pf, vf or sf"));
  }
  if (device.type == DOCA_PCI_FUNC_TYPE_SF) {
    device.sf_index = required("sf_index").number(0, UINT32_MAX);
  } else if (const Entry* index = optional("sf_index")) {
    reject(index->where, "only a device of type sf has an sf_index");
  }
  const Entry* representors = optional("representors");
  if (!representors) return {device, std::nullopt};
  if (device.side != Side::dpu) reject(representors->where, "only DPU devices have representors");
  return {device, *representors};
}

/// What makes two devices of one side impossible to tell apart, or null.
const char* shared_identity(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.side != b.side) return nullptr;
  if (a.name == b.name) return "name";
  if (a.interface == b.interface) return "interface";
  const int sub_functions = (a.type == DOCA_PCI_FUNC_TYPE_SF) + (b.type == DOCA_PCI_FUNC_TYPE_SF);
  if (sub_functions == 0 && a.pci == b.pci) return "PCI address";
  return sub_functions == 2 && a.sf_index == b.sf_index ? "sf_index" : nullptr;
}

uint16_t represented_function(const Entry& item, const std::vector<DeviceInfo>& devices) {
  const std::string text = item.text();
  const std::optional<PciAddress> address = PciAddress::parse(text);
  for (const DeviceInfo& device : devices) {
    const bool has_address = address == device.pci && device.type != DOCA_PCI_FUNC_TYPE_SF;
    if (device.side == Side::host && (has_address || device.interface == text)) return device.id;
  }
  for (const DeviceInfo& device : devices) {
    if (device.type == DOCA_PCI_FUNC_TYPE_SF && device.interface == text) return device.id;
  }
  reject(item.where, fmt::format("'{}' is not the PCI address or interface of a host device, nor "
                                 "the interface of a sub-function",
                                 text));
}

void resolve_representors(const std::vector<DeviceEntry>& entries,
                          std::vector<DeviceInfo>& devices) {
  std::map<uint16_t, std::string> represented_by;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::optional<Entry>& listed = entries[i].representors;
    if (!listed) continue;
    for (const Entry& item : listed->items()) {
      const uint16_t id = represented_function(item, devices);
      if (id == devices[i].id) reject(item.where, "a device cannot represent itself");
      const auto [earlier, is_new] = represented_by.emplace(id, devices[i].name);
      if (!is_new) {
        reject(item.where,
               fmt::format("{} already has a representor on {}", item.text(), earlier->second));
      }
      devices[i].represents.push_back(id);
    }
  }
  // The DPU's other physical functions pair with the host's other ones, in order.
  for (size_t i = 0; i < entries.size(); ++i) {
    DeviceInfo& device = devices[i];
    if (entries[i].representors || device.side != Side::dpu || device.type != DOCA_PCI_FUNC_TYPE_PF)
      continue;
    const auto partner = std::ranges::find_if(devices, [&](const DeviceInfo& other) {
      return other.side == Side::host && other.type == DOCA_PCI_FUNC_TYPE_PF &&
             !represented_by.contains(other.id);
    });
    if (partner == devices.end()) return;
    represented_by.emplace(partner->id, device.name);
    device.represents.push_back(partner->id);
  }
}

std::vector<DeviceInfo> read_devices(const Entry& list) {
  const std::vector<Entry> items = list.items();
  if (items.empty() || items.size() > most_devices) {
    reject(list.where, fmt::format("there must be from 1 to {} devices", most_devices));
  }
  std::vector<DeviceEntry> entries;
  std::vector<DeviceInfo> devices;
  for (const Entry& item : items) {
    const DeviceInfo& device = entries.emplace_back(read_device(item, devices.size() + 1)).info;
    for (const DeviceInfo& earlier : devices) {
      if (const char* shared = shared_identity(earlier, device)) {
        reject(item.where, fmt::format("this device has the same {} as the one on line {}", shared,
                                       items[earlier.id - 1].where.line + 1));
      }
    }
    devices.push_back(device);
  }
  resolve_representors(entries, devices);
  return devices;
}

void read_limits(const Entry& entry, LimitValues& values) {
  if (entry.value.IsNull()) return;  // all its lines are commented out
  std::vector<std::string> keys;
  for (const auto& [key, value] : values) keys.emplace_back(key);
  const auto given = entry.fields(keys);
  for (const LimitSpec& limit : all_limits()) {
    const auto found = given.find(std::string(limit.key));
    if (found != given.end()) values[limit.key] = found->second.number(1, limit.largest);
  }
}

/// Deals with the two characters that look like spaces, which the parser's messages would not name.
std::vector<YAML::Node> read_documents(std::string text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  for (size_t at = 0; (at = text.find(no_break_space, at)) != std::string::npos;) {
    text.replace(at, no_break_space.size(), " ");
  }
  try {
    return load_yaml_documents(text);
  } catch (const YAML::ParserException& error) {
    const bool has_tab = text.find('\t') != std::string::npos;
    reject(error.mark, "this is not valid YAML: " + error.msg +
                           (has_tab ? "; indent with spaces, not tabs" : ""));
  }
}

Profile read_profile(const std::string& text) {
  const std::vector<YAML::Node> documents = read_documents(text);
  if (documents.empty() || documents[0].IsNull())
    reject({}, "the file is empty; it needs at least `version: 1`");
  for (size_t i = 1; i < documents.size(); ++i) {
    if (!documents[i].IsNull()) reject(documents[i].Mark(), "a profile is a single YAML document");
  }
  const Entry top{"a profile", documents[0].Mark(), documents[0]};
  // The version comes first, as a later format's keys would otherwise be blamed.
  if (top.value.IsMap() && top.value["version"]) {
    const Entry version{"version", top.value["version"].Mark(), top.value["version"]};
    if (version.number(0, UINT64_MAX) != profile_version) {
      reject(version.where,
             fmt::format("this is a version {} profile, and this softdpu reads version {}",
                         version.text(), profile_version));
    }
  }
  const auto fields = top.fields({"version", "devices", "limits"});
  if (!fields.contains("version")) reject(top.where, "the profile needs the line `version: 1`");
  Profile profile = Profile::standard();
  if (fields.contains("devices")) profile.devices = read_devices(fields.at("devices"));
  if (fields.contains("limits")) read_limits(fields.at("limits"), profile.limits);
  return profile;
}

}  // namespace

[[gnu::noinline]] Profile load_profile(const std::string& path) try {
  return path.empty() ? Profile::standard() : read_profile(read_text_file(path));
} catch (const YAML::Exception& error) {
  const int line = std::max(error.mark.line, 0) + 1;
  throw Failure(misuse(rules::profile_is_valid, "{}:{}: {}", path, line, error.msg));
} catch (const std::runtime_error& error) {
  throw Failure(misuse(rules::profile_is_valid, "{}", error.what()));
}

}  // namespace softdpu
