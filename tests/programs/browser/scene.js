// Draws sixty frames of a scene with shadows and instances, then closes the window. The address
// names the context, as in `page.html#webgl2`.

const FRAMES = 60;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const context = /** @type {WebGLRenderingContext} */ (canvas.getContext(location.hash.slice(1)));
const renderer = new THREE.WebGLRenderer({ canvas, context });
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;

function checkerboard() {
  const texels = new Uint8Array(64 * 64 * 4).map((_, byte) => {
    const isDark = ((byte >> 7) ^ (byte >> 13)) & 1;
    return (isDark ? [150, 110, 90, 255] : [200, 190, 170, 255])[byte % 4];
  });
  const texture = new THREE.DataTexture(texels, 64, 64);
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  texture.repeat.set(4, 4);
  texture.magFilter = THREE.LinearFilter;
  texture.minFilter = THREE.LinearMipmapLinearFilter;
  texture.generateMipmaps = texture.needsUpdate = true;
  return texture;
}

const floor = new THREE.Mesh(
  new THREE.PlaneBufferGeometry(12, 12),
  new THREE.MeshLambertMaterial({ map: checkerboard() }),
);
floor.rotation.x = -Math.PI / 2;
floor.receiveShadow = true;

const knot = new THREE.Mesh(
  new THREE.TorusKnotBufferGeometry(0.9, 0.3, 96, 16),
  new THREE.MeshStandardMaterial({ color: 0x3080e0, roughness: 0.4, metalness: 0.2 }),
);
knot.position.y = 1.7;
knot.castShadow = true;

const balls = new THREE.InstancedMesh(
  new THREE.SphereBufferGeometry(0.3, 16, 12),
  new THREE.MeshPhongMaterial({ color: 0xe05030 }),
  12,
);
for (let ball = 0; ball < balls.count; ball++) {
  const angle = (2 * Math.PI * ball) / balls.count;
  const [x, z] = [2.6 * Math.cos(angle), 2.6 * Math.sin(angle)];
  balls.setMatrixAt(ball, new THREE.Matrix4().makeTranslation(x, 0.3, z));
}

const sun = new THREE.DirectionalLight(0xffffff, 0.9);
sun.position.set(3, 6, 2);
sun.castShadow = true;

const scene = new THREE.Scene();
scene.background = new THREE.Color(0x202840);
scene.add(floor, knot, balls, sun, new THREE.AmbientLight(0x505050));

const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight, 0.5, 30);
camera.position.set(0, 4, 6.5);
camera.lookAt(0, 1, 0);

/** The last frames are all alike, so it does not matter which is on the screen at the end. */
function draw(frame = 0) {
  knot.rotation.y = 0.05 * Math.min(frame, FRAMES - 10);
  renderer.render(scene, camera);
  requestAnimationFrame(() => (frame < FRAMES ? draw(frame + 1) : close()));
}
draw();
