<?xml version="1.0"?>
<!-- A column with two arms of six joints, which model no real robot. Each link is a uniform rod. -->
<robot name="two_arms" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="shell"><color rgba="0.9 0.9 0.9 1"/></material>

  <xacro:macro name="rod" params="name length radius mass">
    <xacro:property name="across" value="${mass * (3 * radius**2 + length**2) / 12}"/>
    <link name="${name}">
      <inertial>
        <mass value="${mass}"/>
        <origin xyz="0 0 ${length / 2}"/>
        <inertia ixx="${across}" iyy="${across}" izz="${mass * radius**2 / 2}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <visual>
        <origin xyz="0 0 ${length / 2}"/>
        <geometry><cylinder radius="${radius}" length="${length}"/></geometry>
        <material name="shell"/>
      </visual>
      <collision>
        <origin xyz="0 0 ${length / 2}"/>
        <geometry><cylinder radius="${radius}" length="${length}"/></geometry>
      </collision>
    </link>
  </xacro:macro>

  <xacro:macro name="segment" params="side k parent xyz axis travel effort length radius mass">
    <joint name="${side}_joint${k}" type="revolute">
      <parent link="${parent}"/>
      <child link="${side}_link${k}"/>
      <origin xyz="${xyz}"/>
      <axis xyz="${axis}"/>
      <limit lower="${-travel}" upper="${travel}" velocity="3" effort="${effort}"/>
    </joint>
    <xacro:rod name="${side}_link${k}" length="${length}" radius="${radius}" mass="${mass}"/>
  </xacro:macro>

  <xacro:macro name="arm" params="side y">
    <xacro:segment side="${side}" k="1" parent="beam" xyz="0 ${y} 0" axis="0 0 1" travel="3" effort="100" length="0.15" radius="0.06" mass="3"/>
    <xacro:segment side="${side}" k="2" parent="${side}_link1" xyz="0 0 0.15" axis="0 1 0" travel="2" effort="100" length="0.4" radius="0.045" mass="3"/>
    <xacro:segment side="${side}" k="3" parent="${side}_link2" xyz="0 0 0.4" axis="0 1 0" travel="2.5" effort="60" length="0.2" radius="0.04" mass="1.5"/>
    <xacro:segment side="${side}" k="4" parent="${side}_link3" xyz="0 0 0.2" axis="0 0 1" travel="3" effort="20" length="0.15" radius="0.04" mass="1"/>
    <xacro:segment side="${side}" k="5" parent="${side}_link4" xyz="0 0 0.15" axis="0 1 0" travel="2.2" effort="20" length="0.09" radius="0.04" mass="0.7"/>
    <xacro:segment side="${side}" k="6" parent="${side}_link5" xyz="0 0 0.09" axis="0 0 1" travel="3" effort="10" length="0.05" radius="0.045" mass="0.6"/>
    <joint name="${side}_flange" type="fixed">
      <parent link="${side}_link6"/>
      <child link="${side}_tool"/>
      <origin xyz="0 0 0.05"/>
    </joint>
    <link name="${side}_tool"/>
  </xacro:macro>

  <xacro:rod name="column" length="0.5" radius="0.08" mass="20"/>
  <joint name="column-beam" type="fixed">
    <parent link="column"/>
    <child link="beam"/>
    <origin xyz="0 0 0.5"/>
  </joint>
  <link name="beam">
    <visual>
      <origin xyz="0 0 -0.02"/>
      <geometry><box size="0.16 0.76 0.04"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <xacro:arm side="left" y="0.3"/>
  <xacro:arm side="right" y="-0.3"/>
</robot>
