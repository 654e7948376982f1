#include "model/file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "eigenpose/eigenpose.hpp"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "eigenpose supports little-endian CPUs only"
#endif

namespace eigenpose::detail {
namespace {

constexpr std::string_view kMagic = "EPOSE\r\n\x1a";
constexpr std::size_t kSectionHeaderBytes = 16;
constexpr std::size_t kMaxObjects = 10'000;
constexpr std::size_t kMaxSections = 64; // in one group
constexpr std::array<std::size_t, 4> kElementBytes = {1, 2, 4, 4};

template <class T> T read(const std::uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T> std::vector<T> copy_of(const Section& section) {
  std::vector<T> values(section.count);
  std::copy_n(section.data, section.count * sizeof(T),
              reinterpret_cast<std::uint8_t*>(values.data()));
  return values;
}

std::string_view text(const std::uint8_t* at, std::size_t size) {
  return {reinterpret_cast<const char*>(at), size};
}

void require_of(bool condition, std::string_view tag, const char* problem) {
  if (!condition) {
    require(false, "section " + std::string(tag) + problem);
  }
}

// Table k advances a byte's remainder by k more bytes, so that eight bytes go in a step.
constexpr auto kCrcTables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        remainder = (remainder >> 1U) ^ ((remainder & 1U) * 0xEDB88320U);
      }
      table[byte] = remainder;
    }
  }
  return tables;
}();

} // namespace

void require(bool condition, std::string_view problem) {
  if (!condition) {
    throw Error(ErrorCode::bad_model, "the model is damaged (" + std::string(problem) +
                                          "); copy it again or train it again");
  }
}

std::uint32_t crc32(const std::uint8_t* bytes, std::size_t size) {
  std::uint32_t crc = ~0U;
  for (; size >= 8; size -= 8, bytes += 8) {
    const std::uint64_t word = read<std::uint64_t>(bytes) ^ crc;
    crc = 0;
    for (unsigned i = 0; i < 8; ++i) {
      crc ^= kCrcTables[7 - i][(word >> (8 * i)) & 0xFFU];
    }
  }
  for (; size > 0; --size, ++bytes) {
    crc = (crc >> 8U) ^ kCrcTables[0][(crc ^ *bytes) & 0xFFU];
  }
  return ~crc;
}

std::uint32_t format_version(const std::uint8_t* header) { return read<std::uint32_t>(header + 8); }

void check_header(const std::uint8_t* bytes, std::uint64_t size) {
  if (size < kMagic.size() || text(bytes, kMagic.size()) != kMagic) {
    throw Error(ErrorCode::bad_model, "this is not an eigenpose model; make one with `train`");
  }
  require(size >= kHeaderBytes, "it is cut short");
  const std::uint32_t version = format_version(bytes);
  if (version > kFormatVersion) {
    throw Error(ErrorCode::bad_model, "the model has format version " + std::to_string(version) +
                                          ", which is newer than this library's " +
                                          std::to_string(kFormatVersion) + "; upgrade eigenpose");
  }
  require(version > 0, "its format version is 0");
  const auto stated = read<std::uint64_t>(bytes + 16);
  require(size >= stated, "it is cut short");
  require(size == stated, "it is longer than its header says");
  require(size <= kMaxFileBytes, "it is larger than the limit of 16 GiB");
}

std::vector<Group> parse_file(const std::uint8_t* bytes, std::size_t size) {
  check_header(bytes, size);
  require(read<std::uint32_t>(bytes + 12) == crc32(bytes + kHeaderBytes, size - kHeaderBytes),
          "its checksum does not match");
  std::vector<Group> groups(1);
  for (std::size_t at = kHeaderBytes; at < size;) {
    require(size - at >= kSectionHeaderBytes, "a section is cut short");
    const std::string_view tag = text(bytes + at, 4);
    const auto element = read<std::uint32_t>(bytes + at + 4);
    const auto length = read<std::uint64_t>(bytes + at + 8);
    at += kSectionHeaderBytes;
    require(std::all_of(tag.begin(), tag.end(), [](char c) { return c >= 'A' && c <= 'Z'; }),
            "a section's tag is not four capital letters");
    require_of(element < kElementBytes.size(), tag, " has an unknown type");
    require_of(length <= (size - at) / 8 * 8, tag, " is cut short");
    require_of(length % kElementBytes[element] == 0, tag, " ends inside a number");
    if (tag == "NAME") {
      require(groups.size() <= kMaxObjects, "it has more than 10,000 objects");
      groups.emplace_back();
    }
    Group& group = groups.back();
    require_of(group.find(tag) == nullptr, tag, " appears twice");
    require(group.sections.size() < kMaxSections, "it has too many sections");
    group.sections.push_back({tag, static_cast<Element>(element),
                              static_cast<std::size_t>(length / kElementBytes[element]), bytes + at,
                              nullptr});
    at += static_cast<std::size_t>((length + 7) / 8 * 8);
  }
  require(groups.size() > 1, "it has no objects");
  return groups;
}

const Section* Group::find(std::string_view tag) const {
  const auto found = std::find_if(sections.begin(), sections.end(),
                                  [&](const Section& section) { return section.tag == tag; });
  return found == sections.end() ? nullptr : &*found;
}

const Section& Group::get(std::string_view tag, Element element) const {
  const Section* section = find(tag);
  require_of(section != nullptr, tag, " is missing");
  require_of(section->element == element, tag, " has the wrong type");
  return *section;
}

const Section& Group::get(std::string_view tag, Element element, std::size_t count) const {
  const Section& section = get(tag, element);
  require_of(section.count == count, tag, " has the wrong size");
  return section;
}

std::vector<float> Group::floats(std::string_view tag, std::size_t count, float bound) const {
  std::vector<float> values = copy_of<float>(get(tag, Element::f32, count));
  require_of(
      std::all_of(values.begin(), values.end(), [&](float v) { return std::abs(v) <= bound; }), tag,
      " holds a number that is not finite, or out of range");
  return values;
}

std::vector<std::int32_t> Group::integers(std::string_view tag, std::size_t count) const {
  return copy_of<std::int32_t>(get(tag, Element::i32, count));
}

std::vector<std::int16_t> Group::shorts(std::string_view tag, std::size_t count) const {
  return copy_of<std::int16_t>(get(tag, Element::i16, count));
}

void Group::erase(std::string_view tag) {
  sections.erase(std::remove_if(sections.begin(), sections.end(),
                                [&](const Section& section) { return section.tag == tag; }),
                 sections.end());
}

} // namespace eigenpose::detail
