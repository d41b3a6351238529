// File boxes take dropped files, and never lose one without a word.
const names = (files) => files.map((file) => file.name).join(", ");

for (const input of document.querySelectorAll(".file-box input")) {
  const box = input.closest(".file-box");
  const status = Object.assign(document.createElement("div"), { className: "stack tight", role: "status" });
  box.after(status);
  let held = [...input.files];

  function removable(file) {
    const row = Object.assign(document.createElement("div"), { className: "row spread" });
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Remove" });
    Object.assign(button, { className: "button quiet small", ariaLabel: `Remove ${file.name}` });
    button.addEventListener("click", () => {
      hold(held.filter((each) => each !== file));
      input.focus();
    });
    row.append(file.name, button);
    return row;
  }

  function hold(files, remark = "") {
    const transfer = new DataTransfer();
    for (const file of (held = files)) transfer.items.add(file);
    input.files = transfer.files;
    const note = Object.assign(document.createElement("p"), { className: "hint warning", textContent: remark });
    status.replaceChildren(...(input.multiple ? files.map(removable) : []), ...(remark ? [note] : []));
    const limit = Number(input.dataset.maxBytes);
    const size = files.reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > limit ? `That is more than the limit of ${limit / 1e6} MB.` : "");
    if (size > limit) input.reportValidity();
    input.form.dispatchEvent(new Event("input"));
  }

  function add(files) {
    if (input.multiple || !files.length) {
      const same = (one, other) => ["name", "size", "lastModified"].every((fact) => one[fact] === other[fact]);
      return hold([...held.filter((file) => !files.some((other) => same(file, other))), ...files]);
    }
    const [first, ...others] = files;
    const left = [...held.filter((file) => file.name !== first.name), ...others];
    hold([first], left.length ? `This box takes one file. It has ${first.name}, and not ${names(left)}.` : "");
  }

  input.addEventListener("change", () => add([...input.files]));
  box.addEventListener("dragover", (event) => {
    event.preventDefault();
    box.classList.add("over");
  });
  box.addEventListener("dragleave", () => box.classList.remove("over"));
  box.addEventListener("drop", (event) => {
    event.preventDefault();
    box.classList.remove("over");
    add([...event.dataTransfer.files]);
  });
}
