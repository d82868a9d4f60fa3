<!-- The Iris for MuJoCo. Each actuator's control is its rotor's thrust in newtons. -->
<mujoco>
  <option timestep="0.001" gravity="0 0 -9.80665" integrator="RK4"/>
  <worldbody>
    <geom type="plane" size="0 0 1" pos="0 0 -0.055"/>
    <body name="quad">
      <freejoint/>
      <inertial pos="0 0 0" mass="1.5" diaginertia="0.029125 0.029125 0.055225"/>
      <geom type="box" size="0.235 0.235 0.055"/>
      <site name="front_right" pos="0.13 -0.22 0.023"/>
      <site name="rear_left" pos="-0.13 0.2 0.023"/>
      <site name="front_left" pos="0.13 0.22 0.023"/>
      <site name="rear_right" pos="-0.13 -0.2 0.023"/>
    </body>
  </worldbody>
  <actuator>
    <motor site="front_right" gear="0 0 1 0 0 -0.06"/>
    <motor site="rear_left" gear="0 0 1 0 0 -0.06"/>
    <motor site="front_left" gear="0 0 1 0 0 0.06"/>
    <motor site="rear_right" gear="0 0 1 0 0 0.06"/>
  </actuator>
</mujoco>
