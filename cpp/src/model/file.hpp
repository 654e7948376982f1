// The container of a model file: a header, then tagged arrays. docs/format.md specifies it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace eigenpose::detail {

constexpr std::uint32_t kFormatVersion = 2;
constexpr std::uint64_t kMaxFileBytes = std::uint64_t{16} << 30U;
constexpr std::size_t kHeaderBytes = 24;

enum class Element : std::uint8_t { u8, i16, i32, f32 };

// Points into the file's bytes, which need no alignment, or into its own.
struct Section {
  std::string_view tag;
  Element element;
  std::size_t count;
  const std::uint8_t* data;
  std::shared_ptr<const void> own;
};

// The shared sections, or one object's.
struct Group {
  std::vector<Section> sections;

  [[nodiscard]] const Section* find(std::string_view tag) const;

  // These refuse a section that is missing, or has another type or count.
  [[nodiscard]] const Section& get(std::string_view tag, Element element) const;
  [[nodiscard]] const Section& get(std::string_view tag, Element element, std::size_t count) const;

  // These also refuse any value that is not finite, or is larger in magnitude than `bound`.
  [[nodiscard]] std::vector<float> floats(std::string_view tag, std::size_t count,
                                          float bound) const;
  [[nodiscard]] std::vector<std::int32_t> integers(std::string_view tag, std::size_t count) const;
  [[nodiscard]] std::vector<std::int16_t> shorts(std::string_view tag, std::size_t count) const;

  void erase(std::string_view tag);

  // `tag` must outlive the group.
  template <class T> void set(std::string_view tag, std::vector<T> values) {
    const auto own = std::make_shared<const std::vector<T>>(std::move(values));
    const auto element = static_cast<Element>(std::is_floating_point_v<T> ? 3 : sizeof(T) / 2);
    erase(tag);
    sections.push_back(
        {tag, element, own->size(), reinterpret_cast<const std::uint8_t*>(own->data()), own});
  }
};

std::uint32_t format_version(const std::uint8_t* header);

// Checks the first kHeaderBytes against the file's size, so that no more of a wrong file is read.
void check_header(const std::uint8_t* bytes, std::uint64_t size);

// The shared group, then one for each object.
std::vector<Group> parse_file(const std::uint8_t* bytes, std::size_t size);

std::uint32_t crc32(const std::uint8_t* bytes, std::size_t size);

// Throws ErrorCode::bad_model unless `condition` holds.
void require(bool condition, std::string_view problem);

} // namespace eigenpose::detail
