<?xml version="1.0"?>
<!-- A differential robot with a planar lidar, an IMU and a camera:

  hilsense import examples/robot/warehouse.world examples/robot/robot.urdf > rig.yaml
  hilsense run rig.yaml
-->
<robot name="bot">
  <material name="orange"><color rgba="1 0.5 0 1"/></material>
  <material name="black"><color rgba="0.1 0.1 0.1 1"/></material>

  <link name="base_footprint"/>
  <link name="base_link">
    <visual>
      <origin xyz="-0.05 0 0.03"/>
      <geometry><box size="0.5 0.3 0.16"/></geometry>
      <material name="orange"/>
    </visual>
  </link>
  <joint name="base_joint" type="fixed">
    <parent link="base_footprint"/><child link="base_link"/><origin xyz="0 0 0.1"/>
  </joint>

  <link name="left_wheel">
    <visual><geometry><cylinder radius="0.1" length="0.04"/></geometry><material name="black"/></visual>
  </link>
  <joint name="left_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="left_wheel"/>
    <origin xyz="0 0.18 0" rpy="-1.5707963268 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="right_wheel">
    <visual><geometry><cylinder radius="0.1" length="0.04"/></geometry><material name="black"/></visual>
  </link>
  <joint name="right_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="right_wheel"/>
    <origin xyz="0 -0.18 0" rpy="-1.5707963268 0 0"/><axis xyz="0 0 1"/>
  </joint>

  <link name="laser">
    <visual><geometry><cylinder radius="0.04" length="0.06"/></geometry><material name="black"/></visual>
  </link>
  <joint name="laser_joint" type="fixed">
    <parent link="base_link"/><child link="laser"/><origin xyz="0.1 0 0.14"/>
  </joint>
  <gazebo reference="laser">
    <sensor name="lidar" type="gpu_lidar">
      <topic>scan</topic>
      <update_rate>10</update_rate>
      <lidar>
        <scan><horizontal>
          <samples>720</samples><min_angle>-3.14159265</min_angle><max_angle>3.14159265</max_angle>
        </horizontal></scan>
        <range><min>0.15</min><max>20</max></range>
        <noise><type>gaussian</type><stddev>0.005</stddev></noise>
      </lidar>
    </sensor>
  </gazebo>

  <link name="imu_link"/>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link"/><child link="imu_link"/><origin xyz="0 0 0.05"/>
  </joint>
  <gazebo reference="imu_link">
    <sensor name="imu" type="imu">
      <topic>imu/data</topic>
      <update_rate>200</update_rate>
      <imu><angular_velocity>
        <x><noise type="gaussian"><stddev>0.002</stddev></noise></x>
        <y><noise type="gaussian"><stddev>0.002</stddev></noise></y>
        <z><noise type="gaussian"><stddev>0.002</stddev></noise></z>
      </angular_velocity></imu>
    </sensor>
  </gazebo>

  <link name="camera_link"/>
  <joint name="camera_joint" type="fixed">
    <parent link="base_link"/><child link="camera_link"/><origin xyz="0.21 0 0.08"/>
  </joint>
  <link name="camera_optical"/>
  <joint name="camera_optical_joint" type="fixed">
    <parent link="camera_link"/><child link="camera_optical"/><origin rpy="-1.5707963268 0 -1.5707963268"/>
  </joint>
  <gazebo reference="camera_link">
    <sensor name="camera" type="camera">
      <topic>camera/image_raw</topic>
      <update_rate>10</update_rate>
      <camera>
        <horizontal_fov>1.2</horizontal_fov>
        <image><width>320</width><height>240</height></image>
        <optical_frame_id>camera_optical</optical_frame_id>
      </camera>
    </sensor>
  </gazebo>

  <gazebo>
    <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
      <left_joint>left_wheel_joint</left_joint>
      <right_joint>right_wheel_joint</right_joint>
      <wheel_separation>0.36</wheel_separation>
      <wheel_radius>0.1</wheel_radius>
      <max_linear_velocity>2</max_linear_velocity>
      <max_linear_acceleration>2</max_linear_acceleration>
      <topic>cmd_vel</topic>
      <odom_topic>odom</odom_topic>
      <frame_id>odom</frame_id>
      <child_frame_id>base_footprint</child_frame_id>
      <odom_publish_frequency>50</odom_publish_frequency>
    </plugin>
  </gazebo>
</robot>
