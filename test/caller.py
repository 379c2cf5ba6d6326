"""A client of the action, beside a simulated arm."""

from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from topics import CONTROLLER, trajectory


class Caller:
    def __init__(self, robodyn, **parameters):
        client = robodyn.client
        self.client, self.rig, self.feedback = client, robodyn(**parameters), []
        name = f"{CONTROLLER}/follow_joint_trajectory"
        self.action = ActionClient(client.node, FollowJointTrajectory, name)
        client.until(self.action.server_is_ready, "the action")

    def wait(self, future):
        self.client.until(future.done, "an answer from the action")
        return future.result()

    def send(self, goal, seconds, **tolerances):
        return self.follow(trajectory(self.rig.joint_names, goal, seconds), **tolerances)

    def follow(self, motion, **tolerances):
        request = FollowJointTrajectory.Goal(trajectory=motion, **tolerances)
        return self.wait(self.action.send_goal_async(request, self.feedback.append))

    def result(self, handle):
        answer = self.wait(handle.get_result_async())
        self.words = answer.result.error_string
        return answer.status, answer.result.error_code
