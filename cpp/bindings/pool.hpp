// Memory for calls that release the GIL. The GIL guards the pool itself.
#pragma once

#include <memory>
#include <vector>

namespace eigenpose::bindings {

template <class T> class Pool {
public:
  // Null if every one is in use. What a call does not give back, as on an error, is just freed.
  std::unique_ptr<T> take() {
    std::unique_ptr<T> taken;
    if (!idle_.empty()) {
      taken = std::move(idle_.back());
      idle_.pop_back();
    }
    return taken;
  }

  void give_back(std::unique_ptr<T> used) { idle_.push_back(std::move(used)); }

private:
  std::vector<std::unique_ptr<T>> idle_;
};

} // namespace eigenpose::bindings
