// Copies numbers between ros2_control and robodyn_host.c, for Humble, Jazzy and Kilted.
// Written by robodyn export @VERSION@. Do not edit it.
#include <array>
#include <cerrno>
#include <cstring>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <controller_interface/controller_interface.hpp>
#include <pluginlib/class_list_macros.hpp>

#include "robodyn_host.h"

// With a suffix, since a package may have the name of a keyword, a function or one of our records.
namespace @PACKAGE@_plugin {

using controller_interface::CallbackReturn;
using controller_interface::InterfaceConfiguration;
using rclcpp_lifecycle::State;

class Controller : public controller_interface::ControllerInterface {
public:
  CallbackReturn on_init() override {
    auto_declare<std::string>("node", "robodyn_controller");
    auto_declare<std::string>("sensor", "");
    auto_declare<bool>("has_velocities", true);
    return CallbackReturn::SUCCESS;
  }

  CallbackReturn on_configure(const State &) override {
    const auto node = get_node();
    const std::string name = node->get_parameter("node").as_string();
    const std::string sensor = node->get_parameter("sensor").as_string();
    states_.clear();
    add_joints("position");
    velocities_ = node->get_parameter("has_velocities").as_bool() ? add_joints("velocity") : 0;
    efforts_ = ROBODYN_USES_EFFORTS ? add_joints("effort") : 0;
    wrench_ = sensor.empty() ? 0 : states_.size();
    for (const char *axis : {"force.x", "force.y", "force.z", "torque.x", "torque.y", "torque.z"}) {
      if (wrench_) states_.push_back(sensor + "/" + axis);
    }
    values_.resize(states_.size());

    const std::string space = node->get_namespace();
    const std::string full = name[0] == '/' ? name : (space == "/" ? "" : space) + "/" + name;
    host_.reset();
    host_.reset(robodyn_host_open(full.c_str(), node->get_parameter("use_sim_time").as_bool()));
    if (host_) return CallbackReturn::SUCCESS;
    const char *cause = errno == EBUSY ? "another plugin serves it; set the parameter node"
                                       : std::strerror(errno);
    RCLCPP_ERROR(node->get_logger(), "no mailbox in /dev/shm for %s: %s", full.c_str(), cause);
    return CallbackReturn::FAILURE;
  }

  InterfaceConfiguration command_interface_configuration() const override {
    return {controller_interface::interface_configuration_type::INDIVIDUAL, of_joints("effort")};
  }

  InterfaceConfiguration state_interface_configuration() const override {
    return {controller_interface::interface_configuration_type::INDIVIDUAL, states_};
  }

  CallbackReturn on_activate(const State &) override {
    const std::lock_guard lock(turn_);
    values_.assign(values_.size(), std::numeric_limits<double>::quiet_NaN());
    if (robodyn_host_activate(host_.get(), read(), command_.data()) != 0) {
      RCLCPP_ERROR(get_node()->get_logger(),
                   "a joint's position is not finite, or far outside its range: the hardware must "
                   "be active, and report rad and m");
      return CallbackReturn::FAILURE;
    }
    active_ = true;
    write();
    return CallbackReturn::SUCCESS;
  }

  // An error would end the feedback and leave the last effort applied, so a fault is none.
  controller_interface::return_type update(const rclcpp::Time &time,
                                           const rclcpp::Duration &) override {
    if (const std::unique_lock lock(turn_, std::try_to_lock); lock && active_) {
      robodyn_host_update(host_.get(), time.nanoseconds(), read(), command_.data());
      write();
    }
    return controller_interface::return_type::OK;
  }

  CallbackReturn on_deactivate(const State &) override { return let_go(); }
  CallbackReturn on_cleanup(const State &) override { return close(); }
  CallbackReturn on_error(const State &) override { return close(); }
  CallbackReturn on_shutdown(const State &) override { return close(); }

private:
  static std::vector<std::string> of_joints(const std::string &interface) {
    std::vector<std::string> names;
    for (const char *joint : std::array<const char *, ROBODYN_JOINTS> ROBODYN_JOINT_NAMES) {
      names.push_back(joint + ("/" + interface));
    }
    return names;
  }

  // Returns where they begin.
  size_t add_joints(const std::string &interface) {
    for (const auto &name : of_joints(interface)) states_.push_back(name);
    return states_.size() - ROBODYN_JOINTS;
  }

  robodyn_measurement read() {
    for (size_t k = 0; k < values_.size(); k++) {
#ifdef HAS_GET_OPTIONAL
      values_[k] = state_interfaces_[k].get_optional().value_or(values_[k]);
#else
      values_[k] = state_interfaces_[k].get_value();
#endif
    }
    const auto from = [this](size_t start) { return start ? &values_[start] : nullptr; };
    return {values_.data(), from(velocities_), from(efforts_), from(wrench_)};
  }

  void write() {
    for (size_t k = 0; k < command_interfaces_.size(); k++) {
      (void)command_interfaces_[k].set_value(command_[k]);
    }
  }

  CallbackReturn let_go() {
    const std::lock_guard lock(turn_);
    if (active_) {
      robodyn_host_deactivate(host_.get(), command_.data());
      write();
    }
    active_ = false;
    return CallbackReturn::SUCCESS;
  }

  CallbackReturn close() {
    let_go();
    host_.reset();
    return CallbackReturn::SUCCESS;
  }

  struct Closer {
    void operator()(robodyn_host *host) const { robodyn_host_close(host); }
  };

  std::unique_ptr<robodyn_host, Closer> host_;
  std::vector<std::string> states_;
  std::vector<double> values_;
  std::array<double, ROBODYN_JOINTS> command_{};
  size_t velocities_ = 0, efforts_ = 0, wrench_ = 0;  // where they begin, or 0 without them
  bool active_ = false;
  std::mutex turn_;  // the manager may deactivate from another thread, in the middle of an update
};

}  // namespace @PACKAGE@_plugin

PLUGINLIB_EXPORT_CLASS(@PACKAGE@_plugin::Controller, controller_interface::ControllerInterface)
