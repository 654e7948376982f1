// No query makes a system call: they run in a child process that any call but exit would kill.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>

#include "check.hpp"
#include "queries.hpp"

namespace {

constexpr int kNoSeccomp = 2;

// A filter, since strict mode allows read and write, and is refused inside a container's filter.
bool forbid_system_calls() {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL)};
  const sock_fprog program = {std::size(rules), rules};
  const rlimit no_core = {0, 0};
  return setrlimit(RLIMIT_CORE, &no_core) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

// The child's wait status, which is 0 if the call returned true.
template <class Call> int without_system_calls(Call call) {
  const pid_t child = fork();
  if (child == 0) {
    syscall(SYS_exit_group, forbid_system_calls() ? int{!call()} : kNoSeccomp);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kNoSeccomp) {
    skip("seccomp is not available");
  }
  return status;
}

} // namespace

void run() {
  about("the filter works");
  const int status = without_system_calls([] { return syscall(SYS_getpid) > 0; });
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS);

  for (const char* name : kTrained) {
    about(name);
    Queries queries(name);
    CHECK_NEAR(without_system_calls([&] { return queries.run(); }), 0, 0);
  }
}
