// eigenpose for C++: load a model that was trained in Python, and answer frames with it.
//
// A Model never changes, so any number of threads may share one, each with its own Workspace.
// A query on a valid frame allocates nothing, takes no lock and makes no system call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>

#include "eigenpose/export.h"

namespace eigenpose {

namespace detail {
struct Tables;
struct Scratch;
struct Batching;
class Finder;
class Tracker;
} // namespace detail

enum class ErrorCode : std::uint8_t { bad_argument = 1, bad_frame = 2, bad_model = 3, io = 4 };

class EIGENPOSE_API Error : public std::runtime_error {
public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

private:
  ErrorCode code_;
};

// Colour formats have 8 bits a channel, and their fourth byte is ignored. Of yuyv and uyvy, only Y
// is read, as grey.
enum class PixelFormat : std::uint8_t { gray8, gray16, gray32f, rgb, bgr, rgba, bgra, yuyv, uyvy };

struct Frame {
  const void* data = nullptr; // the top left pixel
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0; // bytes from a row to the next; 0 for packed rows; may be negative
  PixelFormat format = PixelFormat::gray8;
};

enum class Status : std::uint8_t {
  ok,        // act on it
  ambiguous, // the best guess, but another object or angle fits nearly as well
  unknown,   // nothing learned fits
};

// Why a result is not ok.
enum class Reason : std::uint8_t {
  none,       // it is ok
  blank,      // the frame has no contrast
  unfamiliar, // nothing learned is near
  detail,     // near a known view, but what lies inside the outline differs
  colour,     // near a known view, but its colours differ
  outside,    // a known object, at a pose beyond those that were learned
  lookalike,  // another object fits nearly as well
  symmetry,   // another pose of the same object fits nearly as well
  vague,      // sigma is too large
  coasting,   // a tracker has carried the angle over this frame
  lost,       // a tracker has lost count of the turns
};

// What was not measured is NaN.
struct Result {
  static constexpr double kUnmeasured = std::numeric_limits<double>::quiet_NaN();

  int index = -1; // of the label; -1 if unknown
  Status status = Status::unknown;
  double angle = kUnmeasured;    // degrees
  double sigma = kUnmeasured;    // the pose's standard error in degrees
  double distance = kUnmeasured; // the misfit; 1 is the calibrated limit of a known object
  Reason reason = Reason::none;
  double x = kUnmeasured, y = kUnmeasured; // pixels: where the training photos' origin lies
  double scale = kUnmeasured;              // 1 at the training photos' size
  double roll = kUnmeasured;               // degrees, anticlockwise as displayed
  double tilt = kUnmeasured;               // degrees; 90 looks straight down
  double turned = kUnmeasured;             // from a tracker: degrees, counted through whole turns
  double speed = kUnmeasured;              // from a tracker: degrees a second
};

constexpr int kAnyObject = -1;

struct FindOptions {
  double least_scale = 0.7, most_scale = 1.4; // against the training photos; within 0.25 to 16
  int object = kAnyObject;
  int left = 0, top = 0, right = 0, bottom = 0; // pixels: where to look; all 0 for the whole frame
};

// The number rises whenever a layout in this header changes. A program that was compiled with
// another one then fails to link or to start, and cannot misread its results.
inline namespace abi2 {

class Workspace;

// Copies share the model. Every function reports failure by throwing Error.
class EIGENPOSE_API Model {
public:
  static Model load(const std::string& utf8_path);
  static Model from_memory(const void* bytes, std::size_t size); // keeps no pointer to them

  [[nodiscard]] int size() const noexcept;                 // the number of objects
  [[nodiscard]] const std::string& label(int index) const; // UTF-8
  [[nodiscard]] double period(int index) const;            // degrees

  // `object` is the index of the object in the frame, if that is known.
  Result predict(const Frame& frame, Workspace& workspace, int object = kAnyObject) const;

  // Gives the results of predict, faster. At a bad frame it throws with that frame's number, and
  // has answered those before it.
  void predict_batch(const Frame* frames, std::size_t count, Workspace& workspace,
                     Result* results) const;

  // Writes the best distinct explanations, best first, and returns how many. Each keeps its index
  // and angle whatever its status. This visits every knot, so it is slower than predict.
  std::size_t candidates(const Frame& frame, Workspace& workspace, Result* results,
                         std::size_t capacity) const;

private:
  friend class Finder;
  friend class Tracker;
  friend class Workspace;
  friend struct detail::Batching;
  explicit Model(std::shared_ptr<const detail::Tables> tables);
  detail::Scratch& scratch_of(Workspace& workspace) const;

  std::shared_ptr<const detail::Tables> tables_;
};

// The memory that a query works in. It serves the model that it was made from, one query at a time.
class EIGENPOSE_API Workspace {
public:
  explicit Workspace(const Model& model);
  Workspace(Workspace&& other) noexcept;
  Workspace& operator=(Workspace&& other) noexcept;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

private:
  friend class Model;
  std::shared_ptr<const detail::Tables> tables_;
  std::unique_ptr<detail::Scratch> scratch_;
};

// Finds every known object in whole frames up to a size. It holds the memory for that, and serves
// one query at a time. The first finder of a model also builds tables that all of them share.
class EIGENPOSE_API Finder {
public:
  Finder(Model model, int most_width, int most_height);
  Finder(Finder&& other) noexcept;
  Finder& operator=(Finder&& other) noexcept;
  Finder(const Finder&) = delete;
  Finder& operator=(const Finder&) = delete;
  ~Finder();

  // Writes the best results, best first, and returns how many. None is unknown.
  std::size_t find(const Frame& frame, Result* results, std::size_t capacity,
                   const FindOptions& options = {});

private:
  Model model_;
  std::unique_ptr<detail::Finder> memory_;
};

// Follows one turning object through frames in order of time: the first that is seen with status
// ok. Over a frame that it cannot believe, it carries the angle on, with Reason::coasting. Once it
// has reported Reason::lost, `turned` is NaN until reset(); angle and speed come back by
// themselves.
class EIGENPOSE_API Tracker {
public:
  explicit Tracker(Model model);
  Tracker(Tracker&& other) noexcept;
  Tracker& operator=(Tracker&& other) noexcept;
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;
  ~Tracker();

  // `seconds` is the frame's time on any clock. An error leaves the tracker as it was.
  Result update(const Frame& frame, double seconds, Workspace& workspace);
  void reset() noexcept; // forgets the object, the time and the count

private:
  Model model_;
  std::unique_ptr<detail::Tracker> state_;
};

// The enumerator's name, and "" for none.
EIGENPOSE_API const char* reason_word(Reason reason) noexcept;

// The instruction set in use: "avx512", "avx2", "neon" or "scalar".
EIGENPOSE_API const char* simd();

} // namespace abi2
} // namespace eigenpose
