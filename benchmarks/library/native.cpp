// Loops in C++ around Pinocchio's calls, and around our kernels.
//
// The model comes in as numbers. Pinocchio's packaged URDF parser is built for another alignment
// than -march=native gives, so it cannot be linked here.
#define BOOST_MPL_CFG_NO_PREPROCESSED_HEADERS  // these four as in Pinocchio's CMake target
#define BOOST_MPL_LIMIT_LIST_SIZE 30
#define BOOST_MPL_LIMIT_VECTOR_SIZE 30
#define BOOST_FUSION_INVOKE_MAX_ARITY 12

#include <pinocchio/algorithm/aba-derivatives.hpp>
#include <pinocchio/algorithm/aba.hpp>
#include <pinocchio/algorithm/crba.hpp>
#include <pinocchio/algorithm/frames.hpp>
#include <pinocchio/algorithm/rnea-derivatives.hpp>
#include <pinocchio/algorithm/rnea.hpp>

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace pin = pinocchio;
using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::Map<const Eigen::VectorXd>;
using Pose = Eigen::Map<const Eigen::Matrix<double, 4, 4, Eigen::RowMajor>>;

struct Peer {
  pin::Model model;
  pin::Data data;
  pin::FrameIndex frame;
  pin::Data::Matrix6x jacobian;
};

// The specialised type, where there is one, as the URDF parser chooses.
static pin::JointModel revolute(const Eigen::Vector3d& axis) {
  if (axis.x() == 1) return pin::JointModelRX();
  if (axis.y() == 1) return pin::JointModelRY();
  if (axis.z() == 1) return pin::JointModelRZ();
  return pin::JointModelRevoluteUnaligned(axis);
}

// `call(q, v, x)` on each row of `states`. The last answer goes to `answer`.
template <class Call>
static void each(const Peer& peer, const double* states, long rows, double* answer, Call call) {
  const long n = peer.model.nv;
  for (long row = 0; row < rows; row++, states += 3 * n) {
    const auto& found = call(Vector(states, n), Vector(states + n, n), Vector(states + 2 * n, n));
    asm volatile("" ::: "memory");  // so that no row is optimised away
    if (row == rows - 1) Eigen::Map<Rows>(answer, found.rows(), found.cols()) = found;
  }
}

// A function `name` with the arguments of `each`.
#define WORK(name, ...)                                                                       \
  EXPORT void name(Peer* peer, const double* states, long rows, double* answer) {             \
    const pin::Model& model = peer->model;                                                    \
    pin::Data& data = peer->data;                                                             \
    each(*peer, states, rows, answer,                                                         \
         [&](const Vector& q, const Vector& v, const Vector& x) -> const auto& { __VA_ARGS__; }); \
  }

WORK(rnea, return pin::rnea(model, data, q, v, x))
WORK(aba_local, return pin::aba(model, data, q, v, x, pin::Convention::LOCAL))
WORK(aba_world, return pin::aba(model, data, q, v, x, pin::Convention::WORLD))
WORK(crba_local, return pin::crba(model, data, q, pin::Convention::LOCAL))
WORK(crba_world, return pin::crba(model, data, q, pin::Convention::WORLD))
WORK(jacobian,
     pin::computeFrameJacobian(model, data, q, peer->frame, pin::LOCAL_WORLD_ALIGNED, peer->jacobian);
     return peer->jacobian)
WORK(rnea_derivatives, pin::computeRNEADerivatives(model, data, q, v, x); return data.dtau_dq)
WORK(aba_derivatives, pin::computeABADerivatives(model, data, q, v, x); return data.ddq_dq)

// A row of `joints` has the parent, the axis, the placement and the ten inertial parameters.
EXPORT Peer* peer(const double* joints, long count, long tool, const double* gravity) {
  Peer* peer = new Peer;
  pin::Model& model = peer->model;
  for (long k = 0; k < count; k++, joints += 30) {
    const pin::SE3 placement{Eigen::Matrix4d(Pose(joints + 4))};
    const auto joint =
        model.addJoint(joints[0], revolute(Vector(joints + 1, 3)), placement, std::to_string(k));
    model.appendBodyToJoint(joint, pin::Inertia::FromDynamicParameters(Vector(joints + 20, 10)));
  }
  model.gravity.linear() = Vector(gravity, 3);
  peer->frame = model.addFrame(pin::Frame("tool", tool, 0, pin::SE3::Identity(), pin::OP_FRAME));
  peer->data = pin::Data(model);
  peer->jacobian.setZero(6, model.nv);
  return peer;
}

// A kernel takes the addresses of its arguments, of its results and of its parameters.
EXPORT void ours(void (*kernel)(const double**), const double** arrays, long arguments, long n,
                 const double* states, long rows) {
  for (long row = 0; row < rows; row++, states += 3 * n) {
    for (long k = 0; k < arguments; k++) arrays[k] = states + k * n;
    kernel(arrays);
  }
}
