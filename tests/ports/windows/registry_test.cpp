#include "runtime/os/system.hpp"
#include "runtime/os/windows/api.hpp"
#include "tests/support/command.hpp"
#include "tests/support/errors.hpp"

namespace polykern::test {
namespace {

constexpr const char* kVendorsKey = R"(SOFTWARE\Khronos\OpenCL\Vendors)";
constexpr const char* kDisplayClass = "{4d36e968-e325-11ce-bfc1-08002be10318}";

// A machine with its own cache, and keys in the registry that last as long as it does.
struct RegistryMachine {
  RegistryMachine() { std::filesystem::copy_file(POLYKERN_BINARY_DIR "/polykern-fake-driver.dll", driver); }
  RegistryMachine(const RegistryMachine&) = delete;
  RegistryMachine& operator=(const RegistryMachine&) = delete;
  ~RegistryMachine() {
    for (const std::string& key : keys) RegDeleteTreeW(HKEY_LOCAL_MACHINE, os::wide(key).c_str());
  }

  void set(const std::string& key, const std::string& name, DWORD type, const void* data, std::size_t bytes) {
    keys.push_back(key);
    REQUIRE(RegSetKeyValueW(HKEY_LOCAL_MACHINE, os::wide(key).c_str(), os::wide(name).c_str(), type, data,
                            static_cast<DWORD>(bytes)) == ERROR_SUCCESS);
  }
  void set(const std::string& key, const std::string& name, DWORD number) {
    set(key, name, REG_DWORD, &number, sizeof number);
  }
  void set(const std::string& key, const std::string& name, const std::string& text, DWORD type = REG_SZ) {
    const std::wstring data = os::wide(text) + L'\0';
    set(key, name, type, data.c_str(), (data.size() + 1) * sizeof(wchar_t));
  }

  // Returns its driver's key.
  std::string add_radeon() {
    const std::string device = R"(SYSTEM\CurrentControlSet\Enum\PCI\VEN_1002&DEV_744C\0)";
    set(device, "ClassGUID", kDisplayClass);
    set(device, "HardwareID", R"(PCI\VEN_1002&DEV_744C)", REG_MULTI_SZ);
    set(device, "Service", "BasicDisplay");
    set(device, "Driver", kDisplayClass + std::string("\\0077"));
    return R"(SYSTEM\CurrentControlSet\Control\Class\)" + std::string(kDisplayClass) + "\\0077";
  }

  Outcome run(const std::vector<std::string>& words, const std::string& fault = "") const {
    return run_polykern(words, folder.path(),
                        {{"POLYKERN_CACHE_DIR", (folder / "cache").string()},
                         {"POLYKERN_FAULT", fault},
                         {"POLYKERN_PROBE_SECONDS", fault == "hang" ? "20" : "600"}});
  }
  std::string doctor(const std::string& fault = "") const {
    return run({"doctor", "-d", "openmp"}, fault).output;
  }

  TemporaryFolder folder;
  std::string driver = (folder / "pilote à moi.dll").string();
  std::vector<std::string> keys;
};

bool skip_unless_wine() {
  const bool is_real = !os::system_name().starts_with("Wine");
  if (is_real) skip("it would change a real machine's registry");
  return is_real;
}

TEST_CASE("doctor tries each driver in the registry") {
  if (skip_unless_wine()) return;
  RegistryMachine machine;
  machine.set(kVendorsKey, machine.driver, 0);
  machine.set(kVendorsKey, R"(C:\gone\driver.dll)", 0);
  machine.set(kVendorsKey, machine.folder.write("text.dll", "no code").string(), 0);
  machine.set(kVendorsKey, R"(C:\idle.dll)", 1);
  check_mentions(machine.doctor(),
                 {"pilote à moi.dll (from HKLM\\SOFTWARE\\Khronos\\OpenCL\\Vendors): Make-believe GPU",
                  R"(C:\gone\driver.dll: No such file)",
                  R"(reg delete HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v C:\gone\driver.dll /f)",
                  "text.dll: it is not a 64-bit DLL", R"(C:\idle.dll is switched off)"});
}

TEST_CASE("a driver in the registry that crashes or hangs is named, and the command goes on") {
  if (skip_unless_wine()) return;
  RegistryMachine machine;
  machine.set(kVendorsKey, machine.driver, 0);
  check_mentions(machine.doctor("crash"), {"pilote à moi.dll", "crashed (Access violation)", "reg delete"});
  check_mentions(machine.doctor("hang"), {"pilote à moi.dll", "hung"});
  CHECK(machine.run({"devices"}, "crash").status == 0);
}

TEST_CASE("doctor finds a GPU without a driver, and the driver that a GPU names") {
  if (skip_unless_wine()) return;
  RegistryMachine machine;
  const std::string key = machine.add_radeon();
  check_mentions(machine.doctor(), {"the AMD GPU", "served by no", "BasicDisplay", "from AMD's own site"});
  machine.set(key, "OpenCLDriverName", machine.driver, REG_MULTI_SZ);
  check_mentions(machine.doctor(), {"\\0077): Make-believe GPU"});
  check_mentions(machine.doctor("crash"), {"crashed", "reinstall the graphics driver"});
}

}  // namespace
}  // namespace polykern::test
