#include "runtime/os/windows/security.hpp"

#include <aclapi.h>
#include <sddl.h>

#include <array>

#include "runtime/os/files.hpp"

namespace polykern::os {
namespace {

struct FreeLocal {
  void operator()(void* memory) const { LocalFree(memory); }
};
using LocalMemory = std::unique_ptr<void, FreeLocal>;

std::wstring text_of(PSID account) {
  wchar_t* text = nullptr;
  if (ConvertSidToStringSidW(account, &text) == 0) return {};
  const LocalMemory freed(text);
  return text;
}

std::wstring current_user() {
  HANDLE opened = nullptr;
  OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Handle token(opened);
  struct {
    TOKEN_USER user;
    std::array<std::byte, SECURITY_MAX_SID_SIZE> account;
  } found{};
  DWORD bytes = 0;
  return GetTokenInformation(opened, TokenUser, &found, sizeof found, &bytes) != 0
             ? text_of(found.user.User.Sid)
             : L"";
}

bool is_trusted(PSID account) {
  static const auto& user = *new std::wstring(current_user());
  if (account == nullptr) return false;
  const std::wstring name = text_of(account);
  constexpr std::wstring_view kOwnerRights = L"S-1-3-4";
  return name == user || name == kOwnerRights || IsWellKnownSid(account, WinLocalSystemSid) != 0 ||
         IsWellKnownSid(account, WinBuiltinAdministratorsSid) != 0;
}

bool lets_others_write(const ACCESS_ALLOWED_ACE& entry) {
  constexpr ACCESS_MASK kChanges = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | DELETE |
                                   WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
  return entry.Header.AceType == ACCESS_ALLOWED_ACE_TYPE && (entry.Header.AceFlags & INHERIT_ONLY_ACE) == 0 &&
         (entry.Mask & kChanges) != 0 && !is_trusted(const_cast<DWORD*>(&entry.SidStart));
}

}  // namespace

bool only_user_writes(HANDLE file) {
  PSID owner = nullptr;
  ACL* entries = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                      nullptr, &entries, nullptr, &descriptor) != ERROR_SUCCESS)
    return false;
  const LocalMemory freed(descriptor);
  if (!is_trusted(owner) || entries == nullptr) return false;  // with no list, anyone may
  for (DWORD index = 0; index < entries->AceCount; ++index) {
    void* entry = nullptr;
    if (GetAce(entries, index, &entry) == 0 || lets_others_write(*static_cast<ACCESS_ALLOWED_ACE*>(entry)))
      return false;
  }
  return true;
}

void copy_permissions(const std::filesystem::path& from, HANDLE to) {
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (GetNamedSecurityInfoW(from.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr,
                            nullptr, nullptr, &descriptor) != ERROR_SUCCESS)
    return;
  const LocalMemory freed(descriptor);
  SetKernelObjectSecurity(to, DACL_SECURITY_INFORMATION, descriptor);
}

bool is_private(const std::filesystem::path& path) {
  const Handle file = owned(CreateFileW(path.c_str(), READ_CONTROL, kShareAll, nullptr, OPEN_EXISTING,
                                        FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  return file && only_user_writes(file.get());
}

void make_private(const std::filesystem::path& path) {
  if (is_private(path)) return;
  // All rights for the user, the system and administrators, which a folder's files inherit, and none from
  // above.
  const std::wstring rights = L"D:P(A;OICI;FA;;;" + current_user() + L")(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)";
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(rights.c_str(), SDDL_REVISION_1, &descriptor,
                                                           nullptr) == 0)
    return;
  const LocalMemory freed(descriptor);
  SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, descriptor);
}

}  // namespace polykern::os
